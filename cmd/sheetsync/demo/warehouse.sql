create table customers (id text primary key, company text, plan text, mrr numeric, renews date);
insert into customers values
  ('001', 'Alder Freight',  'team',       480.00, '2027-02-01'),
  ('002', 'Birch & Bloom',  'starter',     49.00, '2027-01-15'),
  ('003', 'Café Cèdre',     'team',       312.50, '2027-03-20'),
  ('004', 'Dogwood Labs',   'enterprise', 2150.00, '2027-06-30'),
  ('005', 'Elm Street Gym', 'starter',     79.00, null);
