# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: top 5 doctors by fees
  same: [who are the top five doctors by fees, which 5 doctors have the highest fees, show me the 5 top physicians by total fees]
  near: [top 10 doctors by fees, bottom 5 doctors by fees, top 5 patients by fees, top 5 doctors by wait minutes, top 5 doctors by average fees]
- question: how many appointments were cancelled in April 2025
  same: [number of cancelled appointments in April 2025, "in April 2025, how many appointments were cancelled?", count the cancelled appointments for Apr 2025]
  near: [how many appointments were cancelled in May 2025, how many appointments were cancelled in April 2024, how many appointments were completed in April 2025, how many appointments were not cancelled in April 2025, how many appointments were cancelled before April 2025, how many appointments were cancelled since April 2025]
- question: patients with age above 65
  same: [list patients whose age is over 65, which patients have an age greater than 65, show all patients with age above 65]
  near: [patients with age below 65, patients with age above 56, patients with age at least 65, how many patients with age above 65, female patients with age above 65]
- question: average wait minutes by location
  same: [what is the mean wait minutes for each location, "for each location, the average wait minutes", avg wait minutes per location]
  near: [median wait minutes by location, total wait minutes by location, average wait minutes by specialty, maximum wait minutes by location]
- question: patients without appointments
  same: [which patients have no appointments, list the patients with no appointments]
  near: [patients with appointments, appointments without patients, doctors without appointments]
- question: which doctor has the most appointments
  same: [which doctor has the highest number of appointments, the doctor with the most appointments, top doctor by number of appointments]
  near: [which doctor has the fewest appointments, which doctors have the most appointments, which patient has the most appointments, which doctor has the most patients, which doctor has the largest appointments]
- question: total fees last month
  same: [what were the total fees last month, sum of fees in the previous month, "last month's total fees"]
  near: [total fees this month, total fees last year, total fees last week, total fees in the past month, total fees in the last month, average fees last month]
- question: how many patients per doctor
  same: [number of patients for each doctor, patient count by doctor]
  near: [how many doctors per patient, how many patients per city]
- question: what share of Telehealth appointments are Cancelled
  same: [what percentage of Telehealth appointments were Cancelled, what proportion of telehealth appointments are cancelled]
  near: [what share of Cancelled appointments are Telehealth, what share of Telehealth appointments are Completed, what share of appointments are Cancelled]
- question: patients who registered in 2024 and had an appointment in 2025
  same: [which patients registered in 2024 and had an appointment in 2025]
  near: [patients who registered in 2025 and had an appointment in 2024, patients who registered in 2024 or had an appointment in 2025, patients who registered in 2024 and had no appointment in 2025]
- question: are all appointments paid
  same: [are all the appointments paid]
  near: [are any appointments paid, are appointments paid]
- question: number of appointments for each patient in Xenia
  same: [how many appointments per patient in Xenia]
  near: [number of appointments by patients in Xenia]
- question: oldest patient in Xenia
  same: [who is the oldest patient in Xenia, the oldest Xenia patient]
  near: [youngest patient in Xenia, oldest patient in Fairborn, oldest patient outside Xenia, second oldest patient in Xenia]
