FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
# requirements.txt pins the versions. Building the wheel also builds the web app.
RUN python -m venv /opt/tieout \
    && /opt/tieout/bin/pip install --no-cache-dir --constraint requirements.txt ".[postgresql,mysql,trino,otel]"

FROM python:3.11-slim
# LightGBM needs libgomp. Debian keeps only the newest version of a package, so a pin would soon fail.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home tieout \
    && install --directory --mode 1777 /workspace /models
COPY --from=build /opt/tieout /opt/tieout
ENV PATH=/opt/tieout/bin:$PATH HF_HOME=/models PYTHONUNBUFFERED=1
USER 1000
WORKDIR /workspace
EXPOSE 8000
HEALTHCHECK --start-period=2m --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["tieout"]
CMD ["serve", "--host", "0.0.0.0"]
