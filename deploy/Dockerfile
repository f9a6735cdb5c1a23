# One image for the gateway and every service. Build it from the repository's root.
FROM node:22.20.0-bookworm-slim AS studio
WORKDIR /src/studio
COPY studio/package.json studio/package-lock.json studio/.npmrc ./
RUN npm ci --ignore-scripts --omit=dev
COPY proto /src/proto
COPY studio ./
RUN npm run build

FROM python:3.13.7-slim-bookworm AS build
RUN python -m venv /opt/citebus
COPY requirements/cluster.txt /src/requirements/
RUN /opt/citebus/bin/pip install --no-cache-dir --requirement /src/requirements/cluster.txt
COPY . /src
# This stage has no Node.js, so the package's build takes the bundle as it is.
COPY --from=studio /src/gateway/transports/web/static /src/gateway/transports/web/static
# With EXTRAS=cluster,sentence-transformers it also runs any model, and is several GB larger.
ARG EXTRAS=cluster
RUN /opt/citebus/bin/pip install --no-cache-dir --constraint /src/requirements/cluster.txt "/src[${EXTRAS}]"

FROM python:3.13.7-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends tesseract-ocr tesseract-ocr-eng \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home citebus && install -d -o citebus /data /models /originals
COPY --from=build /opt/citebus /opt/citebus
ENV PATH=/opt/citebus/bin:$PATH \
    HF_HOME=/models/hub \
    CITEBUS_MODELS__CACHE_DIR=/models/graphs \
    CITEBUS_DATA_DIR=/data \
    CITEBUS_HOST=0.0.0.0 \
    CITEBUS_MONITOR_PORT=9464 \
    CITEBUS_LOG__FORMAT=json \
    CITEBUS_LOG__LEVEL=info
USER 10001
WORKDIR /data
ENTRYPOINT ["citebus"]
CMD ["up"]
