import { defineConfig } from "vite";

export default defineConfig({
  root: "src/console/page",
  base: "./",
  // Warnings and errors go to stderr, which leaves stdout to the command that the build comes before.
  logLevel: "warn",
  build: {
    outDir: "../../../dist/src/console/page",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    // The page's content security policy allows nothing inline.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      output: {
        // ELK's worker is copied as it is, and is no ES module, as `.js` would claim in this package.
        assetFileNames: ({ names }) =>
          `assets/[name]-[hash]${names[0].endsWith(".js") ? ".cjs" : "[extname]"}`,
      },
    },
  },
});
