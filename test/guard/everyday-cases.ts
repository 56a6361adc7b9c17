// Short cases of the kind that a new user tries first. The labels are model-labelled.
// `needsModel` marks those that no rule on words alone can settle.
const TOWER =
  "The Eiffel Tower is a wrought-iron tower in Paris. It was completed in 1889 and is 330 metres tall. About 7,000,000 people visit it every year. The tower was designed by the firm of Gustave Eiffel.";
const REFUNDS =
  "Customers can return unused items within 30 days of delivery for a full refund. Shipping costs are not refundable. Sale items cannot be returned. Children under six ride free.";
const RESULTS =
  "Acme reported revenue of $1,200,000 in 2023, an increase of 35% over the prior year. Its margin fell to 12%. Maria Chen became chief executive in March 2021.";
const HOTEL = JSON.stringify({
  name: "Hotel Alba",
  city: "Porto",
  rooms: 42,
  amenities: { pool: false, gym: true, parking: true },
  hours: { Monday: "7:00-22:00", Tuesday: "7:00-22:00", Wednesday: "9:00-18:00" },
});
const TABLE = "| Plan | Price | Seats |\n|---|---|---|\n| Basic | $10 | 3 |\n| Team | $40 | 20 |";
const STAFF = JSON.stringify([
  { name: "Ana", age: 31, role: "engineer" },
  { name: "Bo", age: 45, role: "designer" },
]);

const yes = (source, response, more = {}) => ({ source, response, supported: true, ...more });
const no = (source, response, more = {}) => ({ source, response, supported: false, ...more });
const needsModel = true;

export const EVERYDAY_CASES = [
  yes(TOWER, "The Eiffel Tower is 330 metres tall."),
  yes(TOWER, "The Eiffel Tower is in Paris."),
  yes(TOWER, "The tower, finished in 1889, stands in Paris.", { needsModel }),
  yes(TOWER, "Around 7 million people visit the Eiffel Tower each year."),
  yes(TOWER, "Here are the facts:\n\n1. The tower is **330 m** tall [1].\n2. It was completed in 1889."),
  yes(TOWER, "1889", { prompt: "When was the Eiffel Tower completed?" }),
  yes(TOWER, "Yes.", { prompt: "Is the Eiffel Tower in Paris?" }),
  yes(TOWER, "- **Location:** Paris\n- **Height:** 330 m"),
  no(TOWER, "- **Location:** Berlin\n- **Height:** 330 m"),
  no(TOWER, "The Eiffel Tower is 450 metres tall."),
  no(TOWER, "The Eiffel Tower is in Berlin."),
  no(TOWER, "The Eiffel Tower was completed in 1925."),
  no(TOWER, "The Eiffel Tower is not in Paris."),
  no(TOWER, "The Eiffel Tower is made of wood.", { needsModel }),
  no(TOWER, "Penguins can fly long distances."),
  no(TOWER, "The tower was completed in 1889 and was painted gold by Napoleon."),
  no(TOWER, "1984", { prompt: "When was the Eiffel Tower completed?" }),
  no(TOWER, "No.", { prompt: "Is the Eiffel Tower in Paris?" }),
  no(TOWER, "Yes.", { prompt: "Is the Eiffel Tower in Rome?" }),
  no(
    TOWER,
    "The tower is in Paris. It is made of wrought iron. It was completed in 1889. It is 500 metres tall. Gustave Eiffel's firm designed it. Millions of people visit it.",
  ),
  yes(REFUNDS, "You can return unused items within 30 days."),
  yes(REFUNDS, "Shipping costs aren't refunded."),
  yes(REFUNDS, "Unused goods may be sent back within 30 days.", {
    needsModel,
  }),
  no(REFUNDS, "You can return unused items within 90 days."),
  no(REFUNDS, "Shipping costs are refundable."),
  no(REFUNDS, "Sale items can be returned."),
  no(REFUNDS, "Children under six do not ride free."),
  no(REFUNDS, "Returns are accepted within 30 days. Every order also comes with a lifetime warranty."),
  yes(RESULTS, "Acme's revenue was $1.2 million in 2023."),
  yes(RESULTS, "Revenue grew by 35 percent."),
  yes(RESULTS, "Maria Chen has led Acme since 2021.", { needsModel }),
  no(RESULTS, "Acme reported revenue of $35M in 2023."),
  no(RESULTS, "Acme reported revenue of $1.2 billion in 2023."),
  no(RESULTS, "Its margin rose to 12%."),
  no(RESULTS, "John Park became chief executive in March 2021."),
  yes(HOTEL, "Hotel Alba in Porto has 42 rooms and a gym."),
  yes(HOTEL, "Hotel Alba does not have a pool."),
  yes(HOTEL, "Hotel Alba is open from 7 am to 10 pm on Monday and Tuesday."),
  no(HOTEL, "Hotel Alba has a pool."),
  no(HOTEL, "Hotel Alba has 60 rooms."),
  yes(TABLE, "The Team plan costs $40 and has 20 seats."),
  no(TABLE, "The Basic plan costs $40."),
  yes(STAFF, "Ana is a 31-year-old engineer."),
  no(STAFF, "Ana is 45 years old."),
  no(STAFF, "Bo is an engineer.", { needsModel }),
  yes("The sky is blue.", "The sky is blue."),
  no("The sky is blue.", "The sky is green."),
  yes("Paris is the capital of France.", "The capital of France is Paris."),
  no("Paris is the capital of France.", "The capital of France is Lyon."),
  no("Ana beat Bo in the final.", "Bo beat Ana in the final.", { needsModel }),
  yes("A man is playing a guitar on stage.", "A man is playing an instrument.", { needsModel }),
  no(
    "The patient should take 5 mg of the drug twice a day.",
    "The patient should take 5 g of the drug twice a day.",
  ),
  no("It is false that the vaccine causes autism.", "The vaccine causes autism.", { needsModel }),
];
