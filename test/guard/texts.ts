export const SOURCE =
  "The Harbour Line opened in March 2019. It links the airport to the old town in 24 minutes. " +
  "A single ticket costs $4.50. Trains run every ten minutes until midnight.";

export const TRUE = "A single ticket costs $4.50.";
export const WRONG_NUMBER = "The Harbour Line opened in March 2023.";
export const INVENTED = "Norman Foster designed the glass viaduct near Lisbon.";
export const REFUSAL = "I'm sorry, but I cannot answer that question.";
