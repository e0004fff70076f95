# See docs/docker.md.
services:
  tieout:
    build: .
    user: ${TIEOUT_UID:-1000}
    init: true
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    environment:
      TIEOUT_API_KEY: ${TIEOUT_API_KEY:?Set TIEOUT_API_KEY to a long random text}
      TIEOUT_STATE_URL: postgresql://tieout:${POSTGRES_PASSWORD}@postgres/tieout
      TIEOUT_MODEL: ${TIEOUT_MODEL:-}
      OLLAMA_BASE_URL: http://ollama:11434/v1
    volumes:
      - type: bind
        source: ${TIEOUT_WORKSPACE:?Set TIEOUT_WORKSPACE to the folder of data and documents}
        target: /workspace
      - models:/models
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tieout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that runs during set-up does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tieout]
      interval: 3s
      retries: 20

  ollama:
    image: ollama/ollama
    profiles: [ollama]
    restart: unless-stopped
    environment:
      OLLAMA_CONTEXT_LENGTH: "16384"
    volumes:
      - ollama:/root/.ollama

volumes:
  models:
  postgres:
  ollama:
