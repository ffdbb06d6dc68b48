// Types only: an edit's operations, which motion_cavalry/operations.py has checked.

/** @typedef {Record<string, unknown>} Values Attribute paths, and values as a person writes them. */

/**
 * @typedef {object} Fields
 * @property {string} op
 * @property {string} layer
 * @property {string} type
 * @property {string} name
 * @property {string} parent
 * @property {boolean} keepLocal
 * @property {Values} values
 * @property {number} frame
 * @property {string} easing
 * @property {string} from
 * @property {string} fromAttr
 * @property {string} to
 * @property {string} toAttr
 * @property {boolean} replace
 * @property {string} attr
 * @property {string} expression
 * @property {string} comp
 * @property {{frame: number, values: Values}[]} keys The rows of a `file`.
 * @property {string} above
 * @property {string} below
 * @property {string[]} layers
 * @property {string} mode
 * @property {string} before
 * @property {string} unit
 * @property {number} duration
 * @property {number} delay
 * @property {boolean} reverse
 * @property {number} by
 * @property {number} scale
 * @property {number} start
 * @property {number} end
 * @property {string} what
 * @property {number[]} resolution
 */

/**
 * An operation that is sure to have the fields named.
 * @template {keyof Fields} [Given=never]
 * @typedef {Partial<Fields> & Pick<Fields, Given>} Operation
 */
