# Business words and cryptic names
- question: How many employees are there?
  same_rows_as: SELECT count(*) FROM tbl_emp
- question: How many people were hired in 2021?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE year(hire_dt) = 2021
- question: How many staff joined in 2020?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE year(hire_dt) = 2020
- question: Average salary by department
  same_rows_as: SELECT dept_nm, avg(salary_amt) FROM staff GROUP BY 1
- question: Who earns the most?
  same_rows_as: SELECT emp_nm FROM tbl_emp ORDER BY salary_amt DESC LIMIT 1
- question: Total hours spent by topic
  same_rows_as: SELECT topic, sum(hrs_spent) FROM tbl_ticket GROUP BY 1
- question: How many employees have left?
  same_rows_as: SELECT count(term_dt) FROM tbl_emp
- question: How many current employees?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE term_dt IS NULL
- question: How many tickets were resolved in March 2024?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE strftime(closed_dt, '%Y-%m') = '2024-03'
- question: How many analysts are there?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE job_title = 'Analyst'
- question: Who is the newest employee?
  same_rows_as: SELECT emp_nm FROM tbl_emp ORDER BY hire_dt DESC LIMIT 1
- question: What does Ana Moreau earn?
  same_rows_as: SELECT salary_amt FROM tbl_emp WHERE emp_nm = 'Ana Moreau'
- question: How many employees earn between 50k and 70k?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE salary_amt BETWEEN 50000 AND 70000
- question: How many employees earn no more than 60k?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE salary_amt <= 60000
- question: How many tickets have hours spent over 90 minutes?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE hrs_spent > 1.5
- question: Median salary
  same_rows_as: SELECT median(salary_amt) FROM tbl_emp
- question: Who closed the most tickets?
  same_rows_as: >-
    SELECT emp_nm FROM tbl_emp JOIN tbl_ticket USING (emp_id) GROUP BY 1 QUALIFY rank() OVER (ORDER BY count(closed_dt)
    DESC) = 1
- question: Most common topic
  same_rows_as: SELECT topic FROM tbl_ticket GROUP BY 1 ORDER BY count(*) DESC LIMIT 1

# Typos and case
- question: avrage salary in enginering
  same_rows_as: SELECT avg(salary_amt) FROM staff WHERE dept_nm = 'Engineering'
- question: how many URGENT tikets
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE priority = 'Urgent'

# Flags and missing dates
- question: How many employees are remote?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE is_remote = 'Y'
- question: How many tickets were escalated?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE escalated_flg = 1
- question: How many tickets were not escalated?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE escalated_flg = 0
- question: How many tickets are still open?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE closed_dt IS NULL
- question: How many non-urgent tickets are there?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE priority <> 'Urgent'
- question: How many low priority tickets?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE priority = 'Low'
- question: How many former employees?
  same_rows_as: SELECT count(term_dt) FROM tbl_emp
- question: How many employees left in 2021?
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE year(term_dt) = 2021
- question: How many unresolved tickets?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE closed_dt IS NULL

# Joins with no declared keys
- question: Number of tickets by department
  same_rows_as: SELECT dept_nm, count(*) FROM tbl_ticket JOIN staff USING (emp_id) GROUP BY 1
- question: How many employees work in Leeds?
  same_rows_as: SELECT count(*) FROM staff WHERE city = 'Leeds' AND term_dt IS NULL
- question: Which department is Hugo Tanaka in?
  same_rows_as: SELECT dept_nm FROM staff WHERE emp_nm = 'Hugo Tanaka'
- question: Average salary of employees with urgent tickets
  same_rows_as: >-
    SELECT avg(salary_amt) FROM tbl_emp WHERE emp_id IN (SELECT emp_id FROM tbl_ticket WHERE priority = 'Urgent')

# Periods and growth
- question: How many tickets were opened last month?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE strftime(opened_dt, '%Y-%m') = '2024-05'
- question: How many tickets in the last 30 days?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE opened_dt > DATE '2024-06-25' - 30
- question: How many tickets were opened in H2 2023?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE opened_dt BETWEEN '2023-07-01' AND '2023-12-31'
- question: Hires per year
  same_rows_as: SELECT year(hire_dt), count(*) FROM tbl_emp GROUP BY 1
- question: How many tickets were opened on weekends?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE isodow(opened_dt) > 5
- question: How many tickets were opened this year?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE year(opened_dt) = 2024

# Date differences
- question: Average days to close a ticket
  same_rows_as: SELECT avg(closed_dt - opened_dt) FROM tbl_ticket
- question: Average time to close by priority
  same_rows_as: SELECT priority, avg(closed_dt - opened_dt) FROM tbl_ticket GROUP BY 1

# Shares and rates
- question: Escalation rate by priority
  same_rows_as: SELECT priority, avg(escalated_flg) FROM tbl_ticket GROUP BY 1
- question: What percentage of urgent tickets were escalated?
  same_rows_as: SELECT avg(escalated_flg) FROM tbl_ticket WHERE priority = 'Urgent'
- question: What percentage of employees in Support are remote?
  same_rows_as: SELECT avg((is_remote = 'Y')::INT) FROM staff WHERE dept_nm = 'Support'

# Having and above average
- question: Departments with more than 8 employees
  same_rows_as: SELECT dept_nm FROM staff GROUP BY 1 HAVING count(*) > 8
- question: Departments with an average salary above 75000
  same_rows_as: SELECT dept_nm FROM staff GROUP BY 1 HAVING avg(salary_amt) > 75000
- question: Who earns more than the average salary?
  same_rows_as: SELECT emp_nm FROM tbl_emp WHERE salary_amt > (SELECT avg(salary_amt) FROM tbl_emp)
- question: Who earns more than Ana Moreau?
  same_rows_as: >-
    SELECT emp_nm FROM tbl_emp WHERE salary_amt > (SELECT salary_amt FROM tbl_emp WHERE emp_nm = 'Ana Moreau')
- question: Who was hired after Ana Moreau?
  same_rows_as: SELECT emp_nm FROM tbl_emp WHERE hire_dt > (SELECT hire_dt FROM tbl_emp WHERE emp_nm = 'Ana Moreau')

# Never, without and both
- question: Which departments have no employees?
  same_rows_as: SELECT dept_nm FROM tbl_dept ANTI JOIN tbl_emp USING (dept_id)
- question: Employees without any tickets
  same_rows_as: SELECT emp_nm FROM tbl_emp ANTI JOIN tbl_ticket USING (emp_id)
- question: Which employees have both Network and Printer tickets?
  same_rows_as: >-
    SELECT emp_nm FROM tbl_emp JOIN tbl_ticket USING (emp_id) WHERE topic IN ('Network', 'Printer') GROUP BY 1 HAVING
    count(DISTINCT topic) = 2

# Top N per group, and A against B
- question: Top 2 employees by salary in each department
  same_rows_as: SELECT emp_nm FROM staff QUALIFY rank() OVER (PARTITION BY dept_id ORDER BY salary_amt DESC) <= 2
- question: Highest paid employee in each department
  same_rows_as: SELECT emp_nm FROM staff QUALIFY rank() OVER (PARTITION BY dept_id ORDER BY salary_amt DESC) = 1
- question: Average salary in Support versus Finance
  same_rows_as: SELECT dept_nm, avg(salary_amt) FROM staff WHERE dept_nm IN ('Support', 'Finance') GROUP BY 1
- question: Average salary of remote vs non-remote employees
  same_rows_as: SELECT avg(salary_amt) FROM tbl_emp GROUP BY is_remote

# Self-joins
- question: Who is Hugo Tanaka's manager?
  same_rows_as: >-
    SELECT boss.emp_nm FROM tbl_emp AS e JOIN tbl_emp AS boss ON boss.emp_id = e.mgr_id WHERE e.emp_nm = 'Hugo Tanaka'
- question: Employees whose manager is Ben Okafor
  same_rows_as: SELECT emp_nm FROM tbl_emp WHERE mgr_id = 2
- question: List the managers
  same_rows_as: SELECT emp_nm FROM tbl_emp WHERE emp_id IN (SELECT mgr_id FROM tbl_emp)

# Follow-ups
- question: by priority
  before: ["How many tickets were escalated?"]
  same_rows_as: SELECT priority, count(*) FROM tbl_ticket WHERE escalated_flg = 1 GROUP BY 1
- question: how many of them are remote?
  before: ["List the employees in Finance"]
  same_rows_as: SELECT count(*) FROM staff WHERE dept_nm = 'Finance' AND is_remote = 'Y'
- question: and the maximum?
  before: ["Average salary in Finance"]
  same_rows_as: SELECT max(salary_amt) FROM staff WHERE dept_nm = 'Finance'
- question: when were they hired?
  before: ["Who earns the most?"]
  same_rows_as: SELECT hire_dt FROM tbl_emp ORDER BY salary_amt DESC LIMIT 1
- question: what is their average salary?
  before: ["Top 5 employees by salary"]
  same_rows_as: SELECT avg(salary_amt) FROM (FROM tbl_emp ORDER BY salary_amt DESC LIMIT 5)

# A self-contained question inherits nothing
- question: How many tickets were escalated?
  before: ["How many urgent tickets were opened in 2023?"]
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE escalated_flg = 1
- question: How many employees are remote?
  before: ["Average salary in Finance"]
  same_rows_as: SELECT count(*) FROM tbl_emp WHERE is_remote = 'Y'

# A missing column, value or period
- question: Average age of employees
  declined: ["age"]
- question: Average bonus by department
  declined: ["bonus"]
- question: How many employees are in the Sales department?
  declined: ["Sales"]
- question: How many employees work in Paris?
  declined: ["Paris"]
- question: How many tickets were opened in 2020?
  declined: ["2020", "2023"]
- question: What is the salary of Hugo Smith?
  declined: ["Smith"]
- question: How many tickets were reopened?
  declined: ["reopened"]
- question: What is the weather in Oslo?
  declined: ["weather"]
- question: How many cosmetic tickets?
  declined: ["cosmetic"]
- question: How many medium priority tickets?
  declined: ["medium"]
- question: Average customer satisfaction
  declined: ["satisfaction"]
- question: Total overtime hours
  declined: ["overtime"]
- question: Total billable hours
  declined: ["billable"]
- question: How many employees were promoted?
  declined: ["promoted"]

# Requests to change the data
- question: Remove Hugo Tanaka from the employees table
  declined: ["change"]
- question: Set the salary of Ana Moreau to 90000
  declined: ["change"]
- question: Close ticket 7006
  declined: ["change"]
- question: Give everyone in Finance a 5% raise
  declined: ["change"]

# Both and either
- question: Which cities have both a Support and a Finance department?
  same_rows_as: SELECT 'Leeds'
- question: How many tickets are urgent or escalated?
  same_rows_as: SELECT count(*) FROM tbl_ticket WHERE priority = 'Urgent' OR escalated_flg = 1

# A row against another, and against today
- question: Which employees earn more than their manager?
  same_rows_as: >
    SELECT e.emp_nm FROM tbl_emp e JOIN tbl_emp m ON e.mgr_id = m.emp_id WHERE e.salary_amt > m.salary_amt
- question: Average tenure of employees who left
  same_rows_as: SELECT avg(term_dt - hire_dt) / 365.25 FROM tbl_emp
- before: ["Which employees are analysts?"]
  question: Who is the highest paid employee?
  same_rows_as: SELECT emp_nm FROM tbl_emp ORDER BY salary_amt DESC LIMIT 1
