# POSTGRES_PASSWORD=... REVIEWAPP_ADMIN_PASSWORD=... docker compose --profile cpu up (or gpu)
name: reviewapp

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  volumes: [data:/data, models:/models]
  environment:
    REVIEWAPP_DATABASE_URL: postgresql://reviewapp@postgresql/reviewapp
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    REVIEWAPP_BROKER_URL: redis://redis
    REVIEWAPP_ADMIN_PASSWORD: ${REVIEWAPP_ADMIN_PASSWORD:?Choose the first admin's password}
    REVIEWAPP_STORAGE_URL: ${REVIEWAPP_STORAGE_URL:-}
    REVIEWAPP_URL: ${REVIEWAPP_URL:-}
    REVIEWAPP_TIME_ZONE: ${REVIEWAPP_TIME_ZONE:-UTC}
    # Passed on from the shell, where they are set.
    REVIEWAPP_OIDC_ISSUER:
    REVIEWAPP_OIDC_CLIENT_ID:
    REVIEWAPP_OIDC_CLIENT_SECRET:
    REVIEWAPP_OIDC_NAME:
    REVIEWAPP_OIDC_SCOPES:
    REVIEWAPP_OIDC_ROLES:
    REVIEWAPP_OIDC_GROUPS_CLAIM:
    REVIEWAPP_OIDC_DEFAULT_ROLE:
    REVIEWAPP_OIDC_PROJECTS:
    # The port is published on loopback only, where a proxy arrives from Docker's own address.
    REVIEWAPP_TRUSTED_PROXY: ${REVIEWAPP_URL:+*}
    REVIEWAPP_LOG_FORMAT: json
  depends_on:
    postgresql: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *app
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  sweeper:
    <<: *app
    command: sweep

  training:
    <<: *app
    profiles: [cpu]
    command: work --queues training

  search:
    <<: *app
    command: work --queues search

  worker:
    <<: *app
    profiles: [cpu]
    command: work --queues documents,images

  # For a second GPU, copy this service and change the id.
  gpu-worker:
    <<: *app
    profiles: [gpu]
    command: work --queues documents,images --device cuda --concurrency 2
    deploy: &gpu
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]

  gpu-training:
    <<: *app
    profiles: [gpu]
    command: work --queues training --device cuda
    deploy: *gpu

  postgresql:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: reviewapp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgresql:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, reviewapp]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # messages are only prompts, and are sent again

volumes:
  data:
  models:
  postgresql:
