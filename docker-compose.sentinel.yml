# Adds two replicas and three Sentinels to docker-compose.yml. See docs/sentinel.md.
version: "2.4"

x-node: &node
  image: ${REDIS_IMAGE:-redis:7.4}
  working_dir: /data
  environment:
    REDIS_PASSWORD: ${REDIS_PASSWORD}
    REDIS_REPLICATION_PASSWORD: ${REDIS_REPLICATION_PASSWORD}
    REDIS_ADMIN_PASSWORD: ${REDIS_ADMIN_PASSWORD}
    REDISCLI_AUTH: ${REDIS_ADMIN_PASSWORD}
    SENTINEL_VOLUMES: /sentinels
  restart: unless-stopped

x-replica: &replica
  <<: *node
  healthcheck: {test: [CMD, redis-cli, -e, ping], interval: 1s, retries: 60}

x-sentinel: &sentinel
  <<: *node
  command: [sh, /deploy/sentinel.sh, "${FIRSTCOME_NET:-172.28.77}.10:6379"]
  healthcheck: {test: [CMD, redis-cli, -e, -p, "26379", sentinel, ckquorum, main], interval: 1s, retries: 60}
  # Nothing waits for a Redis to be healthy: one that has lost its data starts only after a failover.
  depends_on:
    replica1: {condition: service_started}
    replica2: {condition: service_started}

x-server: &server
  environment:
    FIRSTCOME_REDIS: "redis+sentinel://firstcome:${REDIS_PASSWORD}@sentinel1:26379?master_name=main\
      &addr=sentinel2:26379&addr=sentinel3:26379&username=firstcome&password=${REDIS_PASSWORD}"
  depends_on:
    redis: {condition: service_started}
    sentinel1: {condition: service_healthy}

services:
  server1: *server
  server2: *server
  proxy:
    # A server is unhealthy for as long as there is no primary. Compose would give up on it, and start no proxy.
    depends_on:
      server1: {condition: service_started}
      server2: {condition: service_started}
  redis:
    environment:
      SENTINEL_VOLUMES: /sentinels
    volumes:
      - redis:/data
      - ./deploy:/deploy:ro
      - sentinel1:/sentinels/1:ro
      - sentinel2:/sentinels/2:ro
      - sentinel3:/sentinels/3:ro
  replica1:
    <<: *replica
    command: [sh, /deploy/redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.11:6379", "${FIRSTCOME_NET:-172.28.77}.10:6379"]
    volumes:
      - replica1:/data
      - ./deploy:/deploy:ro
      - sentinel1:/sentinels/1:ro
      - sentinel2:/sentinels/2:ro
      - sentinel3:/sentinels/3:ro
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.11"}
  replica2:
    <<: *replica
    command: [sh, /deploy/redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.12:6379", "${FIRSTCOME_NET:-172.28.77}.10:6379"]
    volumes:
      - replica2:/data
      - ./deploy:/deploy:ro
      - sentinel1:/sentinels/1:ro
      - sentinel2:/sentinels/2:ro
      - sentinel3:/sentinels/3:ro
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.12"}
  sentinel1:
    <<: *sentinel
    volumes: ["sentinel1:/data", "./deploy:/deploy:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.21"}
  sentinel2:
    <<: *sentinel
    volumes: ["sentinel2:/data", "./deploy:/deploy:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.22"}
  sentinel3:
    <<: *sentinel
    volumes: ["sentinel3:/data", "./deploy:/deploy:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.23"}

volumes:
  replica1:
  replica2:
  sentinel1:
  sentinel2:
  sentinel3:
