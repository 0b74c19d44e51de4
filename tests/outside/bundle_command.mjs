// node bundle_command.mjs FOLDER SETTINGS: prints how a client starts this unpacked bundle, by the
// packer's own rules, for a user who has chosen these settings.
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const extensionPath = process.argv[2];
const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
const host = { systemDirs: {}, userConfig: JSON.parse(process.argv[3]), pathSeparator: sep };
console.log(JSON.stringify(await getMcpConfigForManifest({ manifest, extensionPath, ...host })));
