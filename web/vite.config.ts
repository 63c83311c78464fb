import { resolve } from "node:path";
import { defineConfig } from "vite";

export default defineConfig({
  root: "pages",
  // Relative, so that the pages also work under a proxy's prefix.
  base: "./",
  build: {
    outDir: "../dist/pages",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1500,
    license: { fileName: "assets/licences.txt" },
    rolldownOptions: {
      input: ["console", "track", "courier"].map((page) => resolve(import.meta.dirname, "pages", page, "index.html")),
    },
  },
  worker: { format: "es" },
});
