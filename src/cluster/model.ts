/**
 * One of client-node's models, such as `V1Secret`, as plain data. The models are declared as classes, but only their
 * fields are ever sent.
 */
export type Plain<Model> = Model extends Date ? Date : { readonly [Field in keyof Model]: Plain<Model[Field]> };
