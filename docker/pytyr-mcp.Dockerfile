# From the repository's root:
#   docker build -f docker/pytyr-mcp.Dockerfile -t pytyr-mcp .
#   docker run -i --rm -e PYTYR_MCP_ROLE=all -v "$PWD/output:/output" pytyr-mcp
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --locked --package pytyr-mcp --no-dev --no-editable --compile-bytecode

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home server && install -d -o server /output
COPY --from=build /app /app
USER 1000
WORKDIR /output
ENV PYTYR_MCP_OUTPUT_ROOT=/output
VOLUME /output
ENTRYPOINT ["/app/bin/pytyr-mcp"]
