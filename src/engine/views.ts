// A class keeps its methods and getters on its prototype. A spread leaves them out, and a method that is destructured
// loses its object. These functions make them an object's own, and keep plugins from changing what is not theirs.

type Method = (...values: unknown[]) => unknown;

interface Members {
  readonly methods: readonly (readonly [key: string, method: Method])[];
  readonly getters: readonly (readonly [key: string, descriptor: PropertyDescriptor])[];
}

const membersByPrototype = new WeakMap<object, Members>();

/** Those of a class and of all that it extends. */
function membersOf(instance: object): Members {
  const prototype: object = Object.getPrototypeOf(instance) ?? Object.prototype;
  let members = membersByPrototype.get(prototype);
  if (members) return members;
  const descriptors = new Map<string, PropertyDescriptor>();
  for (let holder: object | null = prototype; holder && holder !== Object.prototype;) {
    for (const [key, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (key !== 'constructor' && !descriptors.has(key)) descriptors.set(key, descriptor);
    }
    holder = Reflect.getPrototypeOf(holder);
  }
  members = {
    methods: [...descriptors].flatMap(([key, { value }]) => (typeof value === 'function' ? [[key, value]] : [])),
    getters: [...descriptors].flatMap(([key, descriptor]) =>
      'get' in descriptor ? [[key, { ...descriptor, enumerable: true }]] : [],
    ),
  };
  membersByPrototype.set(prototype, members);
  return members;
}

/**
 * Lets an object be destructured and spread, and returns it. `wanted` leaves out members that are not for its users.
 * An object of one of JavaScript's own classes, such as a Map, stays as it is.
 */
export function makeDetachable<Value>(value: Value, wanted?: (key: string) => boolean): Value {
  if (Object.prototype.toString.call(value) !== '[object Object]' || !Object.isExtensible(value)) return value;
  const object = value as Record<string, unknown>;
  const { methods, getters } = membersOf(object);
  for (const [key, method] of methods) {
    if (!Object.hasOwn(object, key) && (wanted?.(key) ?? true)) object[key] = method.bind(object);
  }
  for (const [key, descriptor] of getters) {
    if (!Object.hasOwn(object, key) && (wanted?.(key) ?? true)) Object.defineProperty(object, key, descriptor);
  }
  return value;
}

/** For a class that keeps what it stands for in `#private` fields: nothing else can be read, and nothing assigned. */
export function readOnly<View extends object>(view: View): View {
  return Object.freeze(makeDetachable(view));
}

/** Shows some members of an object, with their values of the moment. The object itself cannot be reached. */
export function readOnlyView<Value extends object, Key extends keyof Value>(
  value: Value,
  keys: readonly Key[],
): Pick<Value, Key> {
  return Object.freeze(forwarding({}, value, keys, false)) as Pick<Value, Key>;
}

/** Can be destructured, spread and assigned in place of an object that must keep its shape. */
export function standIn<Value extends object>(value: Value): Value {
  const { methods, getters } = membersOf(value);
  const keys = [...Object.keys(value), ...[...methods, ...getters].map(([key]) => key)] as (keyof Value)[];
  return forwarding(Object.create(Object.getPrototypeOf(value)), value, keys, true) as Value;
}

function forwarding<Value>(view: object, value: Value, keys: readonly (keyof Value)[], isWritable: boolean): object {
  for (const key of keys) {
    const member = value[key];
    const set = isWritable ? (to: Value[keyof Value]): unknown => (value[key] = to) : undefined;
    const descriptor = typeof member === 'function' ? { value: member.bind(value) } : { get: () => value[key], set };
    Object.defineProperty(view, key, { enumerable: true, ...descriptor });
  }
  return view;
}

function refuseChange(): never {
  throw new TypeError('Cannot change a read-only set');
}

/** Freezes plain data where it is, so that it keeps its identity. What is frozen already is taken to be so throughout. */
export function deepFreeze<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  if (value instanceof Set) {
    for (const key of ['add', 'delete', 'clear']) Object.defineProperty(value, key, { value: refuseChange });
  }
  for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  return value;
}
