# docs/operating.md says how to start this. It needs POSTGRES_PASSWORD and SEARXNG_SECRET in a file called .env.
name: labelgap

x-labelgap: &labelgap
  build: .
  init: true
  restart: unless-stopped
  environment:
    LABELGAP_DATABASE_URL: postgresql://labelgap:${POSTGRES_PASSWORD:?set it in .env}@postgres/labelgap
    LABELGAP_SEARXNG_URL: http://searxng:8080
    LABELGAP_LOG_REQUESTS: "true"
  # Any other LABELGAP_* setting goes there too.
  env_file: .env
  volumes:
    - home:/data
  depends_on:
    postgres:
      condition: service_healthy
    searxng:
      condition: service_started

services:
  labelgap:
    <<: *labelgap
    ports:
      - 127.0.0.1:8000:8000

  nightly:
    <<: *labelgap
    entrypoint: [sh, -c]
    # Sleeps until the next 02:00 UTC. A night that fails does not stop the next.
    command:
      - while sleep $$((86400 - ($$(date +%s) - 7200) % 86400)); do labelgap-train nightly; done
    healthcheck:
      disable: true

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelgap
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the first start runs a short-lived server that listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=labelgap]
      interval: 5s
      retries: 12

  searxng:
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it in .env}
    configs:
      - source: searxng
        target: /etc/searxng/settings.yml

configs:
  searxng:
    # The limiter would allow four JSON requests an hour. No port is published, so only labelgap can ask.
    content: |
      use_default_settings: true
      server:
        limiter: false
      search:
        formats: [html, json]

volumes:
  home:
  database:
