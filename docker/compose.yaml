# A master and two workers that share the volume /data. See docs/clusters.md.
name: narrspark

x-node: &node
  image: narrspark:cpu
  pull_policy: never
  volumes:
    - data:/data
    - ${NARRSPARK_INPUT:-../narrspark/sample}:/input:ro

services:
  master:
    <<: *node
    build: # for all three services
      context: ..
      dockerfile: docker/cpu.Dockerfile
    command: [master, --host, master]
    ports:
      - 127.0.0.1:8080:8080

  worker:
    <<: *node
    command: [worker, --cores, "4", --memory, 4g, --work-dir, /tmp/spark, "spark://master:7077"]
    depends_on: [master]
    deploy:
      replicas: 2

  submit:
    <<: *node
    profiles: [tools]
    entrypoint:
      - spark-submit
      - --master=spark://master:7077
      - --properties-file=conf/cluster.conf
    command: [jobs/align.py, /input/films, --out, /data/wh]
    depends_on: [worker]

volumes:
  data:
