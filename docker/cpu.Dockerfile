# From the repository's root: docker build -f docker/cpu.Dockerfile -t narrspark:cpu .
FROM debian:bookworm-slim

ENV PATH=/opt/narrspark/venv/bin:$PATH \
    NARRSPARK_JARS=/opt/narrspark/jars \
    NARRSPARK_MODELS=/opt/narrspark/models

WORKDIR /opt/narrspark/source
COPY docker/install-system.sh docker/
RUN docker/install-system.sh tini && useradd --create-home --uid 10001 narrspark \
    && install -d -o narrspark /data
COPY . .
# PyPI's torch carries gigabytes of CUDA. uv knows where PyTorch keeps its CPU builds.
RUN docker/install-package.sh /opt/narrspark/venv uv \
    && uv pip install --python /opt/narrspark/venv --constraint constraints.txt \
        --torch-backend cpu torch \
    && docker/install-package.sh /opt/narrspark/venv . \
    && narrspark fetch /opt/narrspark && rm -rf /root/.cache

USER 10001
ENTRYPOINT ["tini", "-s", "--", "/opt/narrspark/source/docker/entrypoint.sh"]
CMD ["narrspark", "--help"]
