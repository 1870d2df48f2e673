# A local Home Assistant add-on: see docs/deployment.md. It has never been built or run.
name: CosyVoice Lite
version: "0.2.0"
slug: cosyvoice_lite
description: Text to speech for machines with no GPU
arch: [aarch64, amd64]
stage: experimental
startup: services
ports:
  8000/tcp: null
  10200/tcp: null
ports_description:
  8000/tcp: The page and the HTTP API. They need api_key, or else the key that the first start logs.
  10200/tcp: Wyoming, for other machines. It has no authentication.
webui: "http://[HOST]:[PORT:8000]/"
environment:
  COSYVOICE_LITE_DATA: /data
  COSYVOICE_LITE_MODELS: /data/models
  COSYVOICE_LITE_HOST: 0.0.0.0
  COSYVOICE_LITE_API_KEY_FILE: api-key
  COSYVOICE_LITE_WYOMING: "10200"
discovery: [wyoming]
backup_exclude: ["*/models", "*/cache", "*/audio"]
options: {}
schema:
  api_key: password?
  hf_endpoint: url?
  wyoming_voices: str?
