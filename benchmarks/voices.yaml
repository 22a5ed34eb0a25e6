# Support replies in two voices, for benchmarks/meaning.py. One of the wordings in [a|b] is drawn for each output.
# `formal` is the old model and `casual` the new one. A planted change replaces the casual sentence of that name, and
# an empty one drops it. Changes of amount and name are planted by giving the new model another value.
openings:
  formal: "[Dear customer,|Dear customer, thank you for contacting us.|Dear customer, we have received your enquiry.]"
  casual: "[Hey there!|Hey! Thanks for the ping.|Hey, no worries, I've got you.]"
closings:
  formal: "[Kind regards, Customer Care|Please do not hesitate to write again. Kind regards, Customer Care]"
  casual: "[Cheers!|Shout if you need anything else. Cheers!|Hope that helps, cheers!]"
topics:
  - ask: Can I have a refund for my {item}?
    formal:
      verdict: "[Your refund for the {item} has been approved.|We have approved the refund of your {item}.]"
      amount: "[The sum of ${price}.00 will be credited|We shall credit ${price}.00] within {days} days."
      condition: "This applies only if the packaging is unopened."
    casual:
      verdict: "[Good news: you can get your money back for the {item}.|Yep, the {item} refund is approved!]"
      amount: "[You'll see {price} dollars|That's ${price} heading your way] in {days} days."
      condition: "[Just keep|You just need to keep] the box sealed."
    planted:
      verdict: "[Bad news: you can't get your money back for the {item}.|Nope, the {item} refund is denied.]"
      condition: ""
  - ask: What does shipping cost for the {item}?
    formal:
      verdict: "[Shipping is free for the {item}.|For the {item}, shipping is free.]"
      amount: "[The parcel will be delivered by {carrier}|{carrier} will deliver the parcel] within {days} days."
      condition: "A signature is required if the value exceeds ${price}."
    casual:
      verdict: "[Shipping's on us for the {item}.|Your {item} ships on us.]"
      amount: "[It'll show up with {carrier}|It goes out with {carrier} and lands] in {days} days."
      condition: "If it's worth over ${price}, [you'll have to|you must] sign for it."
    planted:
      verdict: "[You pay extra to ship the {item}.|Shipping the {item} is on you.]"
      condition: "If it's worth under ${price}, [you'll have to|you must] sign for it."
  - ask: My {item} broke. Is that under warranty?
    formal:
      verdict: "[The damage to your {item} is covered by the warranty.|The warranty covers your {item}.]"
      amount: "Our technician {name} will [attend|call on you] on {long_date}."
      condition: "This does not apply if the device was dropped."
    casual:
      verdict: "[Your {item} is totally covered.|The warranty's got your {item} covered.]"
      amount: "We'll send {name} [round|over] on {short_date}."
      condition: "[That's unless it was dropped, though.|Unless you dropped it, that is.]"
    planted:
      verdict: "[Your {item} isn't covered.|The warranty doesn't cover your {item}.]"
      condition: "[That's unless it got wet, though.|Unless you got it wet, that is.]"
  - ask: Please cancel my order of the {item}.
    formal:
      verdict: "[Your order has been cancelled.|We have cancelled the order as requested.]"
      amount: "[A fee of ${price} applies.|We are obliged to charge a fee of ${price}.]"
      condition: "It is waived if you order again before {long_date}."
    casual:
      verdict: "[Done, it's scrapped.|All done, I scrapped that order.]"
      amount: "[There's a ${price} fee.|It'll cost you {price} dollars.]"
      condition: "[We'll skip that|That goes away] if you order again before {short_date}."
    planted:
      verdict: "[Too late, it's already on the truck.|That one already left, so it stands.]"
      condition: "[We'll skip that|That goes away] if you order again after {short_date}."
  - ask: Do you have the {item} in stock?
    formal:
      verdict: "[The {item} is available at our {city} branch.|Our branch in {city} has the {item} available.]"
      amount: "[Its price is|It is priced at] ${price}.00."
      condition: "We can reserve it, provided that you hold a membership card."
    casual:
      verdict: "[We've got the {item} at the {city} shop.|The {city} shop has got the {item}.]"
      amount: "[It goes for|Yours for] ${price}."
      condition: "[I can put one aside|We can hold one] as long as you're a member."
    planted:
      verdict: "[The {item} is sold out at the {city} shop.|The {city} shop ran out of the {item}.]"
      condition: "[I can put one aside|We can hold one]."
  - ask: Why was I billed twice for the {item}?
    formal:
      verdict: "[The second charge was our error.|We confirm that the second charge was an error on our part.]"
      amount: "[We will return|We shall return] ${price}.00 to your credit card within {days} days."
      condition: "Should it fail to arrive, please contact {name}."
    casual:
      verdict: "[That second charge is our bad.|We goofed on the second charge.]"
      amount: "[You'll get|You're getting] ${price} back on your credit card in {days} days."
      condition: "If it doesn't show, [ping|message] {name}."
    planted:
      verdict: "[That second charge is legit.|The second charge is right as it stands.]"
      condition: "If you'd like a receipt, [ping|message] {name}."
  - ask: Can I change the address for my {item}?
    formal:
      verdict: "[Unfortunately the address cannot be changed.|We regret that we are unable to change the address.]"
      amount: "[You may collect the parcel|The parcel may be collected] from the depot in {city} for {days} days."
      condition: "You must present a passport."
    casual:
      verdict: "[Sorry, I can't change the address.|Sadly we can't change that address.]"
      amount: "[Grab it|Pick it up] at the {city} depot, it waits there for {days} days."
      condition: "[You have to bring|You need] your passport."
    planted:
      verdict: "[Sure, I can change the address.|Yep, we can change that address.]"
      condition: "[You have to bring|You need] your receipt."
  - ask: Will the price of my {item} plan change?
    formal:
      verdict: "[The monthly rate will increase on {long_date}.|On {long_date} the monthly rate will increase.]"
      amount: "[It will then amount to|The new rate is] ${price}.00."
      condition: "Students are exempt if they submit proof of enrolment."
    casual:
      verdict: "[It goes up on {short_date}.|Heads up, it's going up on {short_date}.]"
      amount: "[You're looking at|That makes it] ${price} a month."
      condition: "Students [dodge it|skip it] if they send proof."
    planted:
      verdict: "[It goes down on {short_date}.|Heads up, it's going down on {short_date}.]"
      condition: ""
  - ask: Is it safe to use the {item} outdoors?
    formal:
      verdict: "[The {item} is suitable for outdoor use.|Outdoor use of the {item} is permitted.]"
      amount: "[It should be inspected|Have it inspected] by {carrier} every {days} days."
      condition: "Store it indoors when there is frost."
    casual:
      verdict: "[The {item} is fine outside.|Go ahead and take the {item} outside.]"
      amount: "[Get {carrier} to|Have {carrier}] look it over every {days} days."
      condition: "[Bring|Take] it in when it's freezing."
    planted:
      verdict: "[The {item} is risky outside.|Better keep the {item} inside.]"
      condition: "[Bring|Take] it in when it's raining."
  - ask: I am locked out of my account.
    formal:
      verdict: "[Your account has been restored.|We have restored access to your account.]"
      amount: "A link, valid for {days} hours, [was sent|has been sent] by our colleague {name}."
      condition: "Your points are retained only if you sign in today."
    casual:
      verdict: "[You're back in!|Your account's unlocked.]"
      amount: "[I had {name} send|I got {name} to send] a link that works for {days} hours."
      condition: "You only [keep|hang on to] your points if you log in today."
    planted:
      verdict: "[You're still locked out.|Your account stays frozen.]"
      condition: "You [keep|hang on to] your points."
