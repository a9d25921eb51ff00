# A persistent Redis and two servers behind http://127.0.0.1:8080. See docs/deployment.md.
version: "2.4"

x-server: &server
  image: ${FIRSTCOME_IMAGE:-firstcome}
  restart: unless-stopped
  stop_grace_period: 35s
  environment:
    FIRSTCOME_REDIS: redis://firstcome:${REDIS_PASSWORD}@redis:6379
    FIRSTCOME_TRUSTED_PROXIES: ${FIRSTCOME_NET:-172.28.77}.2,${FIRSTCOME_FRONT_PROXIES:-}
    FIRSTCOME_DRAIN: 3s
    FIRSTCOME_ADMIN_KEY: ${FIRSTCOME_ADMIN_KEY:?set FIRSTCOME_ADMIN_KEY to a long random value}
    FIRSTCOME_SERVICE_KEY: ${FIRSTCOME_SERVICE_KEY:-}
    FIRSTCOME_JWT_SECRET: ${FIRSTCOME_JWT_SECRET:-}
  depends_on:
    redis: {condition: service_healthy}

services:
  redis:
    image: ${REDIS_IMAGE:-redis:7.4}
    command: [sh, /deploy/redis-node.sh, "${FIRSTCOME_NET:-172.28.77}.10:6379", "${FIRSTCOME_NET:-172.28.77}.10:6379"]
    working_dir: /data
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set the Redis passwords as docs/deployment.md shows}
      REDIS_REPLICATION_PASSWORD: ${REDIS_REPLICATION_PASSWORD:?set the Redis passwords as docs/deployment.md shows}
      REDIS_ADMIN_PASSWORD: ${REDIS_ADMIN_PASSWORD:?set the Redis passwords as docs/deployment.md shows}
      REDISCLI_AUTH: ${REDIS_ADMIN_PASSWORD}
    restart: unless-stopped
    volumes: ["redis:/data", "./deploy:/deploy:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.10"}
    healthcheck: {test: [CMD, redis-cli, -e, ping], interval: 1s, retries: 60}
  server1:
    <<: *server
    build: . # for both: two builds of one image at once can collide
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.3"}
  server2:
    <<: *server
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.4"}
  proxy:
    image: ${NGINX_IMAGE:-nginx:1.28-alpine}
    command: [nginx, -g, "daemon off;"]
    restart: unless-stopped
    ports: ["${FIRSTCOME_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["${NGINX_CONF:-./deploy/nginx.conf}:/etc/nginx/nginx.conf:ro"]
    networks:
      default: {ipv4_address: "${FIRSTCOME_NET:-172.28.77}.2"}
    healthcheck: {test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"], interval: 2s}
    depends_on:
      server1: {condition: service_healthy}
      server2: {condition: service_healthy}

# Addresses are fixed because nginx and Sentinel both remember them.
networks:
  default:
    ipam:
      config: [{subnet: "${FIRSTCOME_NET:-172.28.77}.0/24"}]

volumes:
  redis:
