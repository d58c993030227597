# The example agent. From the repository root: docker build -f clients/node/Dockerfile -t marlwire-node-agent .
FROM node:20-slim AS build
WORKDIR /src/clients/node
COPY clients/node/package.json clients/node/package-lock.json clients/node/.npmrc clients/node/tsconfig.json ./
RUN npm ci --ignore-scripts
COPY protos /src/protos
COPY clients/node/src src
COPY clients/node/examples examples
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20-slim
WORKDIR /app
COPY --from=build /src/clients/node/package.json ./
COPY --from=build /src/clients/node/node_modules node_modules
COPY --from=build /src/clients/node/dist dist
USER 1000:1000
# Plaintext on 127.0.0.1:50051, for a sidecar in its pod to front. Without one: --host 0.0.0.0 --insecure
ENTRYPOINT ["node", "dist/examples/spread.js"]
