import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

const GATEWAY = "http://127.0.0.1:8765";

/** What pdf.js fetches while it draws. It needs no script engine, and the Liberation fonts are under the GPL. */
function pdfAssets(): Plugin {
  return {
    name: "pdf-assets",
    generateBundle() {
      for (const folder of ["cmaps", "iccs", "standard_fonts", "wasm"]) {
        const from = `node_modules/pdfjs-dist/${folder}`;
        for (const name of readdirSync(from).filter((each) => !/liberation|quickjs/i.test(each))) {
          this.emitFile({
            type: "asset",
            fileName: `assets/${folder}/${name}`,
            source: readFileSync(`${from}/${name}`),
          });
        }
      }
    },
  };
}

export default defineConfig({
  base: "./",
  plugins: [pdfAssets()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../gateway/transports/web/static",
    emptyOutDir: true,
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "assets/licences.txt" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/citebus.v1.": GATEWAY, "/api/": GATEWAY } },
});
