# PIXSTAT_TOKEN=... PIXSTAT_DATA=/srv/data docker compose -f docker/compose.yaml up -d
name: pixstat
services:
  pixstat:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      PIXSTAT_TOKEN: ${PIXSTAT_TOKEN:?set it to the token that clients must send}
      PIXSTAT_READ_TOKEN: ${PIXSTAT_READ_TOKEN:-}
      TMPDIR: /state
    ports:
      - 127.0.0.1:8470:8470
    volumes:
      - ${PIXSTAT_DATA:?set it to the folder of datasets}:/data:ro
      - state:/state
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
volumes:
  state:
