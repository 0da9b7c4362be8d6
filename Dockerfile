ARG NODE_IMAGE=node:24-slim

# The bundle is the same for every architecture, so it is built once, with no emulation.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build

FROM ${NODE_IMAGE}
ENV NODE_ENV=production
WORKDIR /app
COPY LICENSE package.json ./
COPY --from=build /app/dist dist
# By number, so that the kubelet can verify runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/secretgate.js"]
CMD ["--help"]
