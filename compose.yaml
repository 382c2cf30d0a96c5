# docs/deployment.md explains the sizes.
name: gaugeblock

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "3"}

services:
  api:
    <<: *hardened
    image: gaugeblock
    pull_policy: never
    build: {context: ., dockerfile: docker/Dockerfile}
    # Anonymous only because the port is published on loopback. Tokens, once set, are required.
    command: [serve, --host, 0.0.0.0, --allow-anonymous]
    ports: ["127.0.0.1:${GAUGEBLOCK_PORT:-8000}:8000"]
    environment:
      GAUGEBLOCK_REDIS_URL: redis://redis:6379/0
      GAUGEBLOCK_TOKENS: ${GAUGEBLOCK_TOKENS:-}
      GAUGEBLOCK_WEIGHTS: ${GAUGEBLOCK_WEIGHTS:-}
      GAUGEBLOCK_RECENT_ANSWERS: ${GAUGEBLOCK_RECENT_ANSWERS:-}
      GAUGEBLOCK_EXEC_TIMEOUT: ${GAUGEBLOCK_EXEC_TIMEOUT:-}
      GAUGEBLOCK_MAX_QUEUED: ${GAUGEBLOCK_MAX_QUEUED:-}
      GAUGEBLOCK_MAX_WAIT: ${GAUGEBLOCK_MAX_WAIT:-}
    networks: [front, back]
    depends_on:
      redis: {condition: service_healthy}
    mem_limit: 2g
    pids_limit: 128
    ulimits:
      nofile: 16384
    stop_grace_period: 140s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 5s
      timeout: 5s
      start_period: 300s

  worker:
    <<: *hardened
    image: gaugeblock
    pull_policy: never
    command: [worker, --slots, "2", --alive-file, /tmp/alive]
    user: "10001"
    environment:
      GAUGEBLOCK_REDIS_URL: redis://redis:6379/0
      GAUGEBLOCK_SANDBOX: ${GAUGEBLOCK_SANDBOX:-}
    networks: [back]
    depends_on:
      redis: {condition: service_healthy}
    tmpfs: ["/tmp:size=1g,nr_inodes=200k,mode=1777,noexec,nosuid,nodev"]
    # Above all that two slots can take at once, so that no answer can get another killed.
    mem_limit: 14g
    memswap_limit: 14g
    pids_limit: 128
    ulimits:
      nofile: 1024
      core: 0
    stop_grace_period: 120s
    healthcheck:
      test: [CMD-SHELL, "find /tmp/alive -newermt '-10 seconds' | grep -q ."]
      interval: 5s
      timeout: 5s
      start_period: 300s

  redis:
    <<: *hardened
    image: redis:7
    # Nothing is saved: front doors put back whatever a restart loses.
    command: [redis-server, --save, "", --protected-mode, "no"]
    user: redis
    networks: [back]
    mem_limit: 2g
    pids_limit: 64
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      timeout: 5s
      retries: 15

networks:
  front:
  back:
    internal: true
