# From the repository's root:
#   docker build -f docker/solver-mcp.Dockerfile -t solver-mcp .
#   docker run -i --rm -v "$PWD/output:/output" solver-mcp
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --locked --package solver-mcp --no-dev --no-editable --compile-bytecode

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home server && install -d -o server /output
COPY --from=build /app /app
USER 1000
RUN ["/app/bin/python", "-c", "from solver_mcp.engines.local.compiler import compile_kernel; compile_kernel()"]
WORKDIR /output
ENV SOLVER_MCP_OUTPUT_DIR=/output
VOLUME /output
ENTRYPOINT ["/app/bin/solver-mcp"]
