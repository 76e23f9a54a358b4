// The module's entry under a development server, which `package.json` names. It holds no JSX.
//
// Vite's server bundles a package whose entry ends in .js into a folder of its own. Before Vite 8,
// the bundle then cannot find the files that lie beside the package: cpu.onnx, cpu.json and the
// .wasm of onnxruntime-web. It serves a package with any other entry from where it is.

export * from "./index.js";
