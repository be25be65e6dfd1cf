import { ByteWriter } from './byte-writer.ts';
import { type WasmType, typeCodes } from './opcodes.ts';

export const STORE_BYTES = 2 ** 34;
const STORE_PAGES = STORE_BYTES / 2 ** 16;

export interface Signature {
  readonly parameters: readonly WasmType[];
  readonly results: readonly WasmType[];
}

/** Whether the condition of the `if` or `br_if` at an offset into a function's body is likely to hold. */
export interface BranchHint {
  readonly offset: number;
  readonly isLikely: boolean;
}

export interface FunctionBody {
  readonly bytes: readonly number[];
  readonly hints: readonly BranchHint[];
}

/** A JavaScript function, or one that another module exports. */
export type Callable = (...operands: never[]) => unknown;

const Section = { custom: 0, type: 1, import: 2, function: 3, memory: 5, export: 7, code: 10 } as const;
const External = { function: 0, table: 1, memory: 2 } as const;
const FUNCTION_NAMES = 1;
const FUNCTION_TYPE = 0x60;
const FUNCTION_REFERENCE = 0x70;
const LIMITS_64_BIT_WITH_MAXIMUM = 0x05;
const LIMITS_SHARED = 0x02;

/** A list that the binary format prefixes with its count. */
class Entries {
  count: number = 0;
  readonly content: ByteWriter = new ByteWriter();

  add(): ByteWriter {
    this.count++;
    return this.content;
  }
}

/** Builds one module around the store. Every function that it defines is exported, and they do not call each other. */
export class ModuleWriter {
  private readonly typeIndices: Map<string, number> = new Map();
  private readonly functionIndices: Map<string, number> = new Map();
  private readonly callableIds: Map<Callable, number> = new Map();
  private readonly types: Entries = new Entries();
  private readonly imports: Entries = new Entries();
  private readonly functions: Entries = new Entries();
  private readonly bodies: Entries = new Entries();
  private readonly names: string[] = [];
  private readonly hints: (readonly BranchHint[])[] = [];
  private readonly imported: Record<string, unknown> = {};

  /** Without `memory`, the module defines the store. */
  constructor(
    readonly memory?: WebAssembly.Memory,
    private readonly table?: WebAssembly.Table,
    private readonly isShared: boolean = memory?.buffer instanceof SharedArrayBuffer,
  ) {
    if (memory) writeLimits(this.addImport('memory', memory).byte(External.memory), isShared);
  }

  /** Only on demand, since each module that imports a table gets a copy of it. */
  importTable(): void {
    if (!this.imported.table) this.addImport('table', this.table).all([External.table, FUNCTION_REFERENCE, 0, 0]);
  }

  typeIndex({ parameters, results }: Signature): number {
    const key = `${parameters.join()}>${results.join()}`;
    let index = this.typeIndices.get(key);
    if (index === undefined) {
      this.typeIndices.set(key, (index = this.types.count));
      const codes = (types: readonly WasmType[]): number[] => types.map((type) => typeCodes[type]);
      this.types.add().byte(FUNCTION_TYPE).sized(codes(parameters)).sized(codes(results));
    }
    return index;
  }

  /** Imports a callable once for each signature that it is called with. */
  functionIndex(callable: Callable, signature: Signature): number {
    const type = this.typeIndex(signature);
    const key = `${type}:${this.callableId(callable)}`;
    let index = this.functionIndices.get(key);
    if (index === undefined) {
      this.functionIndices.set(key, (index = this.functionIndices.size));
      this.addImport(key, callable).byte(External.function).unsigned(type);
    }
    return index;
  }

  /** The name is for profilers. */
  addFunction(signature: Signature, body: FunctionBody, name: string = 'helper'): void {
    this.hints.push(body.hints);
    this.names.push(name);
    this.functions.add().unsigned(this.typeIndex(signature));
    this.bodies.add().sized(body.bytes);
  }

  /** The functions come in the order in which they were added. */
  instantiate(): { functions: Callable[]; memory: WebAssembly.Memory } {
    const exports = new Entries();
    for (let index = 0; index < this.functions.count; index++) {
      exports
        .add()
        .name(`f${index}`)
        .byte(External.function)
        .unsigned(this.functionIndices.size + index);
    }
    const memories = new Entries();
    if (!this.memory) {
      writeLimits(memories.add(), this.isShared);
      exports.add().name('memory').all([External.memory, 0]);
    }
    const file = new ByteWriter().all([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
    for (const [section, { count, content }] of [
      [Section.type, this.types],
      [Section.import, this.imports],
      [Section.function, this.functions],
      [Section.memory, memories],
      [Section.export, exports],
      [Section.code, this.bodies],
    ] as const) {
      if (section === Section.code) file.byte(Section.custom).sized(this.hintSection());
      const prefix = new ByteWriter().unsigned(count).bytes;
      file
        .byte(section)
        .unsigned(prefix.length + content.bytes.length)
        .all(prefix)
        .all(content.bytes);
    }
    file.byte(Section.custom).sized(this.nameSection());
    const module = new WebAssembly.Module(new Uint8Array(file.bytes));
    const instance = new WebAssembly.Instance(module, { host: this.imported as WebAssembly.ModuleImports });
    return {
      functions: Array.from({ length: this.functions.count }, (_, index) => instance.exports[`f${index}`] as Callable),
      memory: this.memory ?? (instance.exports.memory as WebAssembly.Memory),
    };
  }

  /** From WebAssembly's branch hinting proposal. V8 then saves registers only on the unlikely side. */
  private hintSection(): number[] {
    const section = new ByteWriter().name('metadata.code.branch_hint').unsigned(this.hints.length);
    for (const [index, hints] of this.hints.entries()) {
      section.unsigned(this.functionIndices.size + index).unsigned(hints.length);
      for (const { offset, isLikely } of hints) section.unsigned(offset).byte(1).byte(Number(isLikely));
    }
    return section.bytes;
  }

  private nameSection(): number[] {
    const names = new ByteWriter().unsigned(this.names.length);
    for (const [index, name] of this.names.entries()) names.unsigned(this.functionIndices.size + index).name(name);
    return new ByteWriter().name('name').byte(FUNCTION_NAMES).sized(names.bytes).bytes;
  }

  private callableId(callable: Callable): number {
    if (!this.callableIds.has(callable)) this.callableIds.set(callable, this.callableIds.size);
    return this.callableIds.get(callable)!;
  }

  private addImport(name: string, value: unknown): ByteWriter {
    this.imported[name] = value;
    return this.imports.add().name('host').name(name);
  }
}

/** The store's size is fixed, which also lets the compiler drop the bounds check on a constant address. */
function writeLimits(writer: ByteWriter, isShared: boolean): void {
  writer
    .byte(LIMITS_64_BIT_WITH_MAXIMUM | (isShared ? LIMITS_SHARED : 0))
    .unsigned(STORE_PAGES)
    .unsigned(STORE_PAGES);
}
