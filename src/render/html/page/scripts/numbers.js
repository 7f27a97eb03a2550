// Arithmetic on lists.

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function greatest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

function extent(values) {
  return [Math.min(...values), Math.max(...values)];
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}
