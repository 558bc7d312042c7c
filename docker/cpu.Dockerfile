# From the repository's root: docker build -f docker/cpu.Dockerfile -t narrspark:cpu .
FROM debian:bookworm-slim

# torch's default build carries CUDA. For a smaller image, name an index of its CPU builds here.
ARG PIP_EXTRA_INDEX_URL=""
ENV PATH=/opt/narrspark/venv/bin:$PATH \
    NARRSPARK_JARS=/opt/narrspark/jars \
    NARRSPARK_MODELS=/opt/narrspark/models

WORKDIR /opt/narrspark/source
COPY docker/install-system.sh docker/
RUN docker/install-system.sh && useradd --create-home --uid 10001 narrspark \
    && install -d -o narrspark /data
COPY . .
RUN PIP_NO_CACHE_DIR=1 docker/install-package.sh /opt/narrspark/venv . \
    && docker/fetch-assets.sh s3 && rm -rf /root/.cache

USER 10001
ENTRYPOINT ["/opt/narrspark/source/docker/entrypoint.sh"]
CMD ["narrspark", "--help"]
