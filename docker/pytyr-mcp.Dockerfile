# From the repository's root:
#   docker build -f docker/pytyr-mcp.Dockerfile -t pytyr-mcp .
#   docker run -i --rm --init -e PYTYR_MCP_ROLE=all -e PYTYR_MCP_TOOL_NAMES=underscore -v "$PWD:/input:ro" -v pytyr-output:/output pytyr-mcp
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/app UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1
WORKDIR /source
# Dependencies come first, so that a change to our code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --package pytyr-mcp --all-extras --no-dev --no-install-workspace
COPY . .
# Some dependencies write bytecode of their own at the first start.
RUN uv sync --locked --package pytyr-mcp --all-extras --no-dev --no-editable && \
    PYTYR_MCP_ROLE=all /app/bin/pytyr-mcp < /dev/null

FROM python:3.13-slim
# The base image has no bytecode for the standard library, and the server's user cannot write any.
RUN useradd --uid 1000 --create-home server && python -m compileall -q /usr/local/lib/python3.13
RUN install -d -m 1777 /output
COPY --from=build /app /app
ENV PYTYR_MCP_OUTPUT_ROOT=/output MCP_INPUT_ROOTS=/input
WORKDIR /input
VOLUME /output
USER 1000
ENTRYPOINT ["/app/bin/pytyr-mcp"]
