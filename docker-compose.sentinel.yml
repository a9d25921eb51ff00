# Adds two replicas and three Sentinels to docker-compose.yml; writes wait for one replica.
version: "2.4"

x-replica: &replica
  image: ${REDIS_IMAGE:-redis:7.4}
  restart: unless-stopped
  healthcheck: {test: [CMD, redis-cli, -e, ping], interval: 1s, retries: 60}

x-sentinel: &sentinel
  image: ${REDIS_IMAGE:-redis:7.4}
  # A Sentinel rewrites its file, and must remember the primary across restarts.
  command:
    - sh
    - -c
    - |
      test -s /data/sentinel.conf || printf '%s\n' 'sentinel monitor main ${FIRSTCOME_NET:-172.28.77}.10 6379 2' \
        'sentinel down-after-milliseconds main 3000' 'sentinel failover-timeout main 10000' >/data/sentinel.conf
      exec redis-server /data/sentinel.conf --sentinel
  restart: unless-stopped
  healthcheck: {test: [CMD, redis-cli, -e, -p, "26379", sentinel, ckquorum, main], interval: 1s, retries: 60}
  depends_on:
    replica1: {condition: service_healthy}
    replica2: {condition: service_healthy}

x-server: &server
  environment:
    FIRSTCOME_REDIS: redis+sentinel://sentinel1:26379?master_name=main&addr=sentinel2:26379&addr=sentinel3:26379
    FIRSTCOME_REPLICAS: "1"
  depends_on:
    sentinel1: {condition: service_healthy}

services:
  server1: *server
  server2: *server
  redis:
    command: [sh, /redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.10", "${FIRSTCOME_NET:-172.28.77}.10"]
    volumes: ["redis:/data", "sentinel1:/sentinel:ro", "./deploy/redis-node.sh:/redis-node.sh:ro"]
  replica1:
    <<: *replica
    command: [sh, /redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.11", "${FIRSTCOME_NET:-172.28.77}.10"]
    volumes: ["replica1:/data", "sentinel1:/sentinel:ro", "./deploy/redis-node.sh:/redis-node.sh:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.11"}
  replica2:
    <<: *replica
    command: [sh, /redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.12", "${FIRSTCOME_NET:-172.28.77}.10"]
    volumes: ["replica2:/data", "sentinel1:/sentinel:ro", "./deploy/redis-node.sh:/redis-node.sh:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.12"}
  sentinel1:
    <<: *sentinel
    volumes: [sentinel1:/data]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.21"}
  sentinel2:
    <<: *sentinel
    volumes: [sentinel2:/data]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.22"}
  sentinel3:
    <<: *sentinel
    volumes: [sentinel3:/data]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.23"}

volumes:
  replica1:
  replica2:
  sentinel1:
  sentinel2:
  sentinel3:
