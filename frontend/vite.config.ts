/// <reference types="node" />
import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

const pages = readdirSync("src/pages").map((file) => file.replace(/\.ts$/, ""));

export default defineConfig({
  base: "./",
  build: {
    outDir: "../frweb/core/static/frweb",
    emptyOutDir: true,
    license: { fileName: "licenses.txt" },
    chunkSizeWarningLimit: 1000, // three.js
    rolldownOptions: {
      input: {
        styles: "src/styles/index.css",
        ...Object.fromEntries(pages.map((page) => [page, `src/pages/${page}.ts`])),
      },
      // Django's templates name these files, so they carry no hash.
      output: { entryFileNames: "[name].js", assetFileNames: "[name][extname]" },
    },
  },
});
