#!/usr/bin/env node
import { compileScript, runScript } from './cached-script.ts';

/** The bundler fills it in. It holds a hash of the script, so this file changes whenever that one does. */
declare const SCRIPT_NAME: string;

await runScript(compileScript(`${import.meta.dirname}/${SCRIPT_NAME}`), import.meta);
