import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type Document, type Node } from 'yaml';
import { InputError } from '../../base/errors.ts';
import { readRegularFile } from '../../base/input-file.ts';
import { suggest } from '../../base/suggest.ts';

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_VALUES = 1_000_000;
const MAX_DEPTH = 64;

type Content =
  | { readonly entries: ReadonlyMap<string, SourceValue> }
  | { readonly items: readonly SourceValue[] }
  | { readonly scalar: unknown; readonly text: string };

/** A `SourceValue` as JSON: its label, its place and that of its key without the file's name, and its content. */
export type StoredValue = readonly [string, string, string, StoredContent];
type StoredContent =
  | { readonly entries: readonly (readonly [string, StoredValue])[] }
  | { readonly items: readonly StoredValue[] }
  | Extract<Content, { scalar: unknown }>;

/** A value that a user wrote, and that knows where. */
export class SourceValue {
  /** Such as `big-l1.yaml:4:18`. */
  readonly place: string;
  /** Where its key is, if it has one. */
  readonly keyPlace: string;
  /** Such as `l1v.replacement`. */
  readonly label: string;
  private readonly content: Content;

  constructor(content: Content, place: string, label: string, keyPlace: string = place) {
    this.content = content;
    this.place = place;
    this.keyPlace = keyPlace;
    this.label = label;
  }

  static fromStored([label, place, keyPlace, stored]: StoredValue, file: string): SourceValue {
    let content = stored as Content;
    if ('items' in stored) content = { items: stored.items.map((item) => SourceValue.fromStored(item, file)) };
    if ('entries' in stored)
      content = { entries: new Map(stored.entries.map((pair) => [pair[0], SourceValue.fromStored(pair[1], file)])) };
    return new SourceValue(content, file + place, label, file + keyPlace);
  }

  /** For a value that was parsed under an empty name. */
  toStored(): StoredValue {
    const { content } = this;
    let stored = content as StoredContent;
    if ('items' in content) stored = { items: content.items.map((item) => item.toStored()) };
    if ('entries' in content) stored = { entries: [...content.entries].map(([key, entry]) => [key, entry.toStored()]) };
    return [this.label, this.place, this.keyPlace, stored];
  }

  get isMap(): boolean {
    return 'entries' in this.content;
  }

  get isList(): boolean {
    return 'items' in this.content;
  }

  /** Nothing follows its key. */
  get isBlank(): boolean {
    return 'scalar' in this.content && this.content.scalar === null && this.content.text === '';
  }

  /** As plain data. */
  get value(): unknown {
    const { content } = this;
    if ('scalar' in content) return content.scalar;
    if ('items' in content) return content.items.map((item) => item.value);
    return Object.fromEntries([...content.entries].map(([key, entry]) => [key, entry.value]));
  }

  /** A single value as it was written, so that a 64-bit integer keeps every digit. */
  get text(): string {
    if (!('scalar' in this.content)) this.fail(`expected a single value, but found ${this.isMap ? 'keys' : 'a list'}`);
    return this.content.text;
  }

  /** With `allowed`, any other key is refused. */
  entries(allowed?: readonly string[]): ReadonlyMap<string, SourceValue> {
    if (this.isBlank) return new Map();
    if (!('entries' in this.content)) this.fail('expected keys with values, as in { key: value }');
    for (const [key, entry] of allowed ? this.content.entries : []) {
      if (!allowed!.includes(key)) entry.failAtKey(`unknown key "${key}". ${suggest(key, allowed!)}`);
    }
    return this.content.entries;
  }

  items(): readonly SourceValue[] {
    if (this.isBlank) return [];
    if (!('items' in this.content)) this.fail('expected a list, as in [a, b]');
    return this.content.items;
  }

  /** The innermost value on a path of keys and indices. */
  at([step, ...rest]: readonly PropertyKey[]): SourceValue {
    if (step === undefined) return this;
    const child = this.isMap ? this.entries().get(String(step)) : this.isList ? this.items()[Number(step)] : undefined;
    return child?.at(rest) ?? this;
  }

  fail(message: string): never {
    throw new InputError(`${this.place}  ${this.label && `${this.label}: `}${message}`);
  }

  failAtKey(message: string): never {
    throw new InputError(`${this.keyPlace}  ${this.label && `${this.label}: `}${message}`);
  }
}

/** A component's values go by the names that `--set` uses. */
export function childLabel(label: string, key: string): string {
  return label === '' || label === 'components' ? key : `${label}.${key}`;
}

/** Plain data, all of it from one place. */
export function sourceOf(value: unknown, place: string, label: string = '', depth: number = 0): SourceValue {
  if (depth > MAX_DEPTH) throw new InputError(`${place}  values nest more than ${MAX_DEPTH} deep`);
  if (value instanceof SourceValue) return value;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => sourceOf(item, place, `${label}[${index}]`, depth + 1));
    return new SourceValue({ items }, place, label);
  }
  if (typeof value !== 'object' || value === null) {
    return new SourceValue({ scalar: value, text: String(value) }, place, label);
  }
  const entries = Object.entries(value)
    .filter(([, entry]) => entry !== undefined)
    .map(([key, entry]) => [key, sourceOf(entry, place, childLabel(label, key), depth + 1)] as const);
  return new SourceValue({ entries: new Map(entries) }, place, label);
}

export interface SourceOptions {
  /** The label of a list that may be long. Its aliases of one anchor are one value, and count as one. */
  readonly repetitiveList?: string;
}

class DocumentReader {
  private values: number = 0;
  private readonly anchors: Map<string, Node> = new Map();
  private readonly aliases: Map<Node, Node | undefined> = new Map();
  private readonly repeatedItems: Map<Node | undefined, SourceValue> = new Map();

  constructor(
    private readonly placeAt: (offset: number) => string,
    private readonly repetitiveList: string | undefined,
  ) {}

  read(node: Node | null, label: string, depth: number, keyPlace?: string): SourceValue {
    const place = node?.range ? this.placeAt(node.range[0]) : (keyPlace ?? this.placeAt(0));
    if (depth > MAX_DEPTH) throw new InputError(`${place}  values nest more than ${MAX_DEPTH} deep`);
    if (++this.values > MAX_VALUES) throw new InputError(`${place}  there are more than ${MAX_VALUES} values`);
    if (isAlias(node)) {
      // The library's own look-up walks the whole document for each alias.
      if (!this.aliases.has(node)) this.aliases.set(node, this.anchors.get(node.source));
      const anchored = this.aliases.get(node);
      if (anchored) return this.read(anchored, label, depth + 1, keyPlace);
      throw new InputError(`${place}  no anchor &${node.source} comes before this alias`);
    }
    if (node?.anchor && !this.aliases.has(node)) {
      this.aliases.set(node, node);
      this.anchors.set(node.anchor, node);
    }
    return new SourceValue(this.contentOf(node, label, depth + 1), place, label, keyPlace);
  }

  private readItem(item: Node, listLabel: string, index: number, depth: number): SourceValue {
    const read = (): SourceValue => this.read(item, `${listLabel}[${index}]`, depth);
    if (listLabel !== this.repetitiveList || !isAlias(item)) return read();
    const anchored = this.anchors.get(item.source);
    const value = this.repeatedItems.get(anchored) ?? read();
    this.repeatedItems.set(anchored, value);
    return value;
  }

  private contentOf(node: Node | null, label: string, depth: number): Content {
    if (isScalar(node)) return { scalar: node.value, text: node.source ?? String(node.value) };
    if (isSeq<Node>(node)) return { items: node.items.map((item, index) => this.readItem(item, label, index, depth)) };
    if (!isMap<Node, Node>(node)) return { scalar: null, text: '' };
    const entries = new Map<string, SourceValue>();
    const written = new Set<string>();
    for (const pair of node.items) {
      const key = this.read(pair.key, label, depth);
      if (written.has(key.text)) key.fail(`the key "${key.text}" is given twice`);
      written.add(key.text);
      if (key.text !== '<<') {
        entries.set(key.text, this.read(pair.value, childLabel(label, key.text), depth, key.place));
        continue;
      }
      for (const merged of isSeq<Node>(pair.value) ? pair.value.items : [pair.value]) {
        for (const [name, entry] of this.read(merged, label, depth).entries()) {
          if (!entries.has(name)) entries.set(name, entry);
        }
      }
    }
    return { entries };
  }
}

/** What gets into a file that is pasted, and that the parser's own words would not name. */
const STRAY_TEXT: readonly (readonly [RegExp, string])[] = [
  [/^```/, 'this is a Markdown fence. Remove the lines with ```'],
  [/^\s*\/\//, 'comments start with #, not //'],
  [/\u00a0/, 'this line has a no-break space. Replace it with an ordinary one'],
];

function explain({ code, message, pos: [offset] }: Document['errors'][number], text: string): string {
  const [line] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  const stray = STRAY_TEXT.find(([pattern]) => pattern.test(line));
  if (stray) return stray[1];
  if (code === 'MULTIPLE_DOCS') return 'a second YAML document starts here. Keep one in each file';
  if (code === 'TAB_AS_INDENT') return 'YAML does not allow tabs as indentation. Use spaces';
  return /flow-seq-start/.test(message) ? `${message}. Inside { } or [ ], put text with brackets in quotes` : message;
}

/** YAML or JSON. Without `lines`, as for the value of an option, every place is just `name`. */
export function parseSource(
  text: string,
  name: string,
  { label = '', lines = true, repetitiveList }: SourceOptions & { label?: string; lines?: boolean } = {},
): SourceValue {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return lines ? `${name}:${line}:${col}` : name;
  };
  const document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw new InputError(`${placeAt(problem.pos[0])}  ${explain(problem, text)}`);
  return new DocumentReader(placeAt, repetitiveList).read(document.contents, label, 0);
}

export function readText(path: string): string {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readRegularFile(path, MAX_FILE_BYTES));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not UTF-8 text. Save it as UTF-8' : message;
    throw new InputError(`Cannot read ${path}: ${reason}`);
  }
  // YAML ends a line at a lone carriage return too, and the library does not.
  return text.replace(/\r(?!\n)/g, '\n');
}

export function readSource(path: string, options?: SourceOptions): SourceValue {
  return parseSource(readText(path), path, options);
}
