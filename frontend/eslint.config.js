import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const three = { group: ["three", "three/*"], message: "Only src/viewer may use three.js." };
const konva = { group: ["konva", "konva/*"], message: "Only src/annotator may use Konva." };
const forbid = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });

export default defineConfig(
  { ignores: ["src/api/schema.d.ts"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { rules: forbid(three, konva) },
  { files: ["src/viewer/**"], rules: forbid(konva) },
  { files: ["src/annotator/**"], rules: forbid(three) },
);
