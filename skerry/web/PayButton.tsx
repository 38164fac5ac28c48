// Fictional: the button that the sample's B004 first blamed.

export function PayButton({ pay }: { pay: () => Promise<void> }) {
  return <button onClick={pay}>Pay</button>;
}
