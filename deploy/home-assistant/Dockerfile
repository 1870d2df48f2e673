# The Supervisor builds this folder alone, so the project comes as a wheel: see docs/deployment.md.
# onnxruntime has no wheels for Alpine, which the Supervisor's own base images use.
FROM python:3.11-slim
COPY *.whl /tmp/
RUN pip install --no-cache-dir --only-binary :all: "$(echo /tmp/*.whl)[kokoro,ja]"
COPY start.py /
CMD ["python", "/start.py"]
