// Fictional: the button that the sample's B004 first blamed.

import { useState } from "react";

export function PayButton({ pay }: { pay: () => Promise<void> }) {
  const [isPaying, setIsPaying] = useState(false);
  const payOnce = () => {
    setIsPaying(true);
    pay().finally(() => setIsPaying(false));
  };
  return <button disabled={isPaying} onClick={payOnce}>Pay</button>;
}
