import { type Value, type ValueType, constant, equal, u32, u64 } from '../../isa/builder/index.ts';
import { Fixed } from '../memory/layout.ts';
import type { MemoryServices } from '../memory/memory-services.ts';
import type { Store } from '../memory/store.ts';
import { FunctionWriter } from '../wasm/function-writer.ts';
import { fixedPlace, load } from '../wasm/inputs.ts';
import { type Callable, ModuleWriter } from '../wasm/module-writer.ts';

/** WebAssembly that many instructions share, such as the loop of a dword load from LDS. */
export interface Routine {
  /** Routines with one key are the same. */
  readonly key: string;
  /** May return a u64. */
  write(code: FunctionWriter, parameters: readonly Value[], routines: Routines): Value | void;
}

/** Where an access lies in the store, as a u64, if some bools all hold. If not, it needs its routine. */
export interface Location {
  readonly conditions: readonly Value[];
  readonly place: Value;
}

const MOST_RARE_ROUTINES = 1024;

/** Builds each routine once, when some code first needs it. Its parameters have the types of the first call's operands. */
export class Routines {
  private readonly built: Map<string, Callable> = new Map();
  private readonly rareIndices: Map<string, number> = new Map();
  private readonly table: WebAssembly.Table = new WebAssembly.Table({
    element: 'anyfunc',
    initial: MOST_RARE_ROUTINES,
  });

  constructor(
    private readonly store: Store,
    readonly services: MemoryServices,
  ) {}

  call(code: FunctionWriter, routine: Routine, operands: readonly Value[]): Value {
    return code.callFor(u64, this.build(routine, typesOf(operands)), operands);
  }

  /** For a block's call that most kernels never make. A block has no table, so it goes through a small routine. */
  callLazily(code: FunctionWriter, routine: Routine, operands: readonly Value[]): Value {
    const lazy: Routine = {
      key: `lazy ${routine.key}`,
      write: (lazyCode, parameters) => this.callRarely(lazyCode, routine, parameters),
    };
    return this.call(code, this.built.has(routine.key) ? routine : lazy, operands);
  }

  /** For one routine's call to another that most kernels never reach. It is built only if the call is made. */
  callRarely(code: FunctionWriter, routine: Routine, operands: readonly Value[]): Value {
    const index = this.rareIndices.get(routine.key) ?? this.rareIndices.size;
    this.rareIndices.set(routine.key, index);
    const flag = Fixed.routinesBuilt + 4 * index;
    const types = typesOf(operands);
    const install = (): void => {
      this.table.set(index, this.build(routine, types));
      this.store.words[flag >> 2] = 1;
    };
    code.seldom(equal(load(fixedPlace(flag)), 0), () => code.call(install, []));
    return code.callThroughTable(u64, constant(u32, index), operands);
  }

  private build(routine: Routine, parameterTypes: readonly ValueType[]): Callable {
    let callable = this.built.get(routine.key);
    if (callable) return callable;
    const module = new ModuleWriter(this.store.memory, this.table);
    const code = new FunctionWriter(module, parameterTypes);
    code.name = routine.key;
    code.finish(routine.write(code, code.parameters, this) ?? constant(u64, 0));
    [callable] = module.instantiate().functions;
    this.built.set(routine.key, callable);
    return callable;
  }
}

const typesOf = (values: readonly Value[]): ValueType[] => values.map(({ type }) => type);
