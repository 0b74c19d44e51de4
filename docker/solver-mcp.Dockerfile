# From the repository's root:
#   docker build -f docker/solver-mcp.Dockerfile -t solver-mcp .
#   docker run -i --rm --init -v "$PWD:/input:ro" -v solver-output:/output solver-mcp
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/app UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1
WORKDIR /source
# Dependencies come first, so that a change to our code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --package solver-mcp --all-extras --no-dev --no-install-workspace
COPY . .
RUN uv sync --locked --package solver-mcp --all-extras --no-dev --no-editable
# Numba's cache must suit any processor, and be writable by whichever user runs the image.
ENV SOLVER_MCP_CACHE_DIR=/kernels NUMBA_CPU_NAME=generic
# Some dependencies write bytecode of their own at the first start.
RUN /app/bin/solver-mcp compile && \
    chmod -R a+rwX /kernels && \
    /app/bin/solver-mcp < /dev/null

FROM python:3.13-slim
# The base image has no bytecode for the standard library, and the server's user cannot write any.
RUN useradd --uid 1000 --create-home server && python -m compileall -q /usr/local/lib/python3.13
RUN install -d -m 1777 /output /kernels
COPY --from=build /app /app
COPY --from=build /kernels /kernels
ENV SOLVER_MCP_CACHE_DIR=/kernels NUMBA_CPU_NAME=generic
ENV SOLVER_MCP_OUTPUT_DIR=/output MCP_INPUT_ROOTS=/input
WORKDIR /input
VOLUME /output
USER 1000
ENTRYPOINT ["/app/bin/solver-mcp"]
