# `docker compose up`, then `docker compose logs prepare` for the first admin's password.
# Settings such as a model's key go in a .env file beside this one.
name: depthaware

x-depthaware: &depthaware
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DEPTHAWARE_HOME: /data
    DATABASE_URL: postgres://depthaware:${POSTGRES_PASSWORD:-depthaware}@postgres/depthaware
    REDIS_URL: redis://redis:6379/0
  volumes:
    # The secret key and uploads. Across machines, set DEPTHAWARE_SECRET_KEY and
    # DEPTHAWARE_S3_BUCKET, and nothing needs to be shared.
    - data:/data
    - models:/home/depthaware/.cache
  depends_on:
    prepare:
      condition: service_completed_successfully

services:
  prepare:
    <<: *depthaware
    command: [prepare]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  web:
    <<: *depthaware
    command: [web, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    stop_grace_period: 35s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 30s

  worker:
    <<: *depthaware
    command: [worker, default]

  indexer:
    <<: *depthaware
    command: [worker, indexing]

  summariser:
    <<: *depthaware
    command: [worker, summaries]

  beat:
    <<: *depthaware
    command: [beat]

  # Neither server publishes a port: only the services above can reach them.
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # Failed statements and their details can quote what users wrote.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: depthaware
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-depthaware}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, depthaware]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  models:
  postgres:
