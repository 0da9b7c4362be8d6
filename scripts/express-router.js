// What the build takes for express. Its Router is a package of its own, and the rest would cost a replica megabytes.
export { default as Router } from 'router';
