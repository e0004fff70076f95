import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../src/tieout/server/static",
    emptyOutDir: true,
    // The content security policy allows no font or script as a data: URL.
    assetsInlineLimit: 0,
    // Vega is one chunk, fetched with the first chart.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.md" },
  },
  // The server compares Origin with Host, so Host must pass through unchanged.
  server: { proxy: { "^/(api|auth)/": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
});
