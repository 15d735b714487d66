SELECT priority, shipped - day, count(*) FROM items JOIN orders ON id = order_id GROUP BY ALL
