FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
# Files keep the modes of the checkout, which under a strict umask only root could read.
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run build && chmod -R a+rX dist package.json LICENSE

# The optional packages are the bundled PostgreSQL, which a container has no use for: give it DATABASE_URL.
FROM node:24-bookworm-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --omit=optional --workspaces=false --ignore-scripts --no-audit --no-fund \
  && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /source/dist dist
RUN ln -s /app/dist/cadenya.js /usr/local/bin/cadenya
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8787
# The image's `node` user, by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 8787
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["cadenya"]
CMD ["serve"]
