// A class keeps its methods and getters on its prototype. A spread leaves them out, and a method that is destructured
// loses its object. These functions make them an object's own.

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

/** A stand-in that can be destructured and spread, for an object that must stay as it is. It needs fixed fields. */
export function detachableView<Value extends object>(value: Value): Value {
  const object = value as Record<string, unknown>;
  const view: Record<string, unknown> = Object.create(Object.getPrototypeOf(object));
  const { methods, getters } = membersOf(object);
  for (const [key, method] of methods) view[key] = method.bind(object);
  for (const key of [...Object.keys(object), ...getters.map(([name]) => name)]) {
    const set = (to: unknown): void => {
      object[key] = to;
    };
    Object.defineProperty(view, key, { enumerable: true, get: () => object[key], set });
  }
  return view as Value;
}
