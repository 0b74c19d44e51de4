# From the repository's root:
#   docker build -f docker/pddl-mcp.Dockerfile -t pddl-mcp .
#   docker run -i --rm -v "$PWD/output:/output" pddl-mcp
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --locked --package pddl-mcp --extra lifted --no-dev --no-editable --compile-bytecode

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home server && install -d -o server /output
COPY --from=build /app /app
USER 1000
WORKDIR /output
ENV OUTPUT_DIR=/output
VOLUME /output
ENTRYPOINT ["/app/bin/pddl-mcp"]
