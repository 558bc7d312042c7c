# From the repository's root: docker build -f docker/cuda.Dockerfile -t narrspark:cuda .
FROM nvidia/cuda:13.0.0-base-ubuntu24.04

# torch brings its own CUDA libraries; the base image lets the container runtime mount the driver.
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
