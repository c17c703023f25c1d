SELECT customer, SUM(amount) AS total FROM orders GROUP BY customer ORDER BY total DESC, customer;
