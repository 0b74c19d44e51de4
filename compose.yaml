# All three servers over HTTP, on this machine's loopback. docs/containers.md says more.
#   export MCP_AUTH_TOKEN="$(openssl rand -hex 32)"
#   docker compose up --wait
#   MCP_QUEUE_URL=redis://redis docker compose --profile workers up --wait --scale pddl-worker=3
name: checked-solvers

x-limits: &limits
  MCP_QUEUE_URL:
  MCP_CORES:
  MCP_MEMORY_LIMIT_MB:
  MCP_MAX_JOBS:

x-http: &http
  <<: *limits
  MCP_AUTH_TOKEN: ${MCP_AUTH_TOKEN:?set it to a long random word}
  MCP_ALLOWED_HOSTS: ${MCP_ALLOWED_HOSTS:-pddl-mcp,pytyr-mcp,solver-mcp}
  MCP_ALLOWED_ORIGINS:

x-role: &role
  PYTYR_MCP_ROLE: ${PYTYR_MCP_ROLE:-all}
  PYTYR_MCP_TOOL_NAMES: ${PYTYR_MCP_TOOL_NAMES:-underscore}

x-input: &input ${MCP_INPUT_DIR:-./examples}:/input:ro

x-confined: &confined
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *confined
  command: [--transport, http, --host, 0.0.0.0, --port, "8000"]
  environment: *http
  networks: [default, queue]
  depends_on:
    redis: { condition: service_healthy, required: false }
  healthcheck:
    test:
      - CMD
      - /app/bin/python
      - -c
      - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/health")
    interval: 10s
    timeout: 5s
    start_period: 60s

x-worker: &worker
  <<: *confined
  profiles: [workers]
  command: [worker]
  stop_grace_period: 10m # a stopped worker finishes its jobs, which may take that long
  environment: *limits
  networks: [queue]
  depends_on:
    redis: { condition: service_healthy }

services:
  pddl-mcp:
    <<: *server
    build: &pddl { context: ., dockerfile: docker/pddl-mcp.Dockerfile }
    ports: ["127.0.0.1:8001:8000"]
    volumes: [*input, "pddl-output:/output"]

  pytyr-mcp:
    <<: *server
    build: &pytyr { context: ., dockerfile: docker/pytyr-mcp.Dockerfile }
    platform: linux/amd64 # pytyr has no wheel for Linux on Arm
    environment: { <<: [*http, *role] }
    ports: ["127.0.0.1:8002:8000"]
    volumes: [*input, "pytyr-output:/output"]

  solver-mcp:
    <<: *server
    build: &solver { context: ., dockerfile: docker/solver-mcp.Dockerfile }
    ports: ["127.0.0.1:8003:8000"]
    volumes: [*input, "solver-output:/output"]

  pddl-worker:
    <<: *worker
    build: *pddl

  pytyr-worker:
    <<: *worker
    build: *pytyr
    platform: linux/amd64
    environment: { <<: [*limits, *role] }

  solver-worker:
    <<: *worker
    build: *solver

  redis:
    <<: *confined
    profiles: [workers]
    image: redis:8-alpine
    command: [redis-server, --save, "", --appendonly, "no"] # a snapshot would run old jobs again
    user: redis
    networks: [queue]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  # Redis has no password, so only these services can reach it.
  queue: { internal: true }

volumes:
  pddl-output:
  pytyr-output:
  solver-output:
