import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import type { Plugin } from 'esbuild';

const NAMESPACE = 'constant';
const DECLARATION = /^(export )?const ([A-Z]\w*) = ([-+*/<>|&~()\w. ]+);(?: \/\/.*)?$/;
const NAME = /(?<![\w.])[A-Za-z_]\w*/g;

/** Turns each numeric constant into an import of its value. Lines keep their numbers. */
export function withImportedConstants(source: string): string {
  const lines = source.split('\n');
  const values: Record<string, number> = {};
  for (const [index, line] of lines.entries()) {
    // From here on, what looks like a declaration may be part of a template.
    if (line.split('`').length % 2 === 0) break;
    const [, exported, name, expression] = DECLARATION.exec(line) ?? [];
    if (name === undefined || expression.match(NAME)?.some((used) => !Object.hasOwn(values, used))) continue;
    const value: unknown = runInNewContext(expression, values);
    if (typeof value !== 'number' || Object.is(value, -0)) continue;
    values[name] = value;
    lines[index] = `import { value as ${name} } from '${NAMESPACE}:${value}';${exported ? ` export { ${name} };` : ''}`;
  }
  return lines.join('\n');
}

/**
 * A bundle makes variables of a module's constants, which V8 must load and check at every use. esbuild inlines them only
 * from a module that has no imports, so this gives each value a module of its own.
 */
export const inlineConstants: Plugin = {
  name: 'inline-constants',
  setup(build): void {
    build.onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) => ({
      contents: withImportedConstants(readFileSync(path, 'utf8')),
      loader: 'ts',
    }));
    build.onResolve({ filter: new RegExp(`^${NAMESPACE}:`) }, ({ path }) => ({
      path: path.slice(NAMESPACE.length + 1),
      namespace: NAMESPACE,
      sideEffects: false,
    }));
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({ contents: `export const value = ${path};` }));
  },
};
