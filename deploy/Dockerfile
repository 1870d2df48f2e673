# From the project's folder: docker build -f deploy/Dockerfile -t cosyvoice-lite .
# Every dependency has wheels for amd64 and arm64, so neither needs a compiler.
FROM python:3.11-slim AS build
ARG EXTRAS=all
COPY . /source
RUN python -m venv /opt/cosyvoice-lite \
    && /opt/cosyvoice-lite/bin/pip install --no-cache-dir --only-binary :all: "/source[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 1000 --user-group --home-dir /data cosyvoice && install -d -m 700 -o cosyvoice -g cosyvoice /data
COPY --from=build /opt/cosyvoice-lite /opt/cosyvoice-lite
ENV PATH=/opt/cosyvoice-lite/bin:$PATH \
    COSYVOICE_LITE_DATA=/data \
    COSYVOICE_LITE_MODELS=/data/models \
    COSYVOICE_LITE_HOST=0.0.0.0 \
    COSYVOICE_LITE_API_KEY_FILE=api-key
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import http.client, os; server = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('COSYVOICE_LITE_PORT', 8000))); server.request('GET', '/health'); assert server.getresponse().status == 200"]
ENTRYPOINT ["cosyvoice-lite"]
