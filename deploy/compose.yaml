# docker compose -f deploy/compose.yaml up -d --build
# Checked against the Compose schema, but never built or run.
name: cosyvoice-lite

services:
  tts:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: cosyvoice-lite
    restart: unless-stopped
    ports:
      # Callers need the key that the first start prints, or your own in COSYVOICE_LITE_API_KEY.
      - "127.0.0.1:8000:8000"
      # For Home Assistant, with COSYVOICE_LITE_WYOMING=10200. Wyoming has no authentication.
      # - "10200:10200"
    environment: # each is passed on if your shell sets it
      - COSYVOICE_LITE_API_KEY
      - COSYVOICE_LITE_WYOMING
      - HF_ENDPOINT
      - HF_TOKEN
    volumes:
      - data:/data

volumes:
  data:
