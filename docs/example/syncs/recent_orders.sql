select orders.id, customers.name, orders.amount
from {{ source('shop', 'orders') }} as orders
join {{ ref('customers') }} as customers on customers.id = orders.customer_id
where orders.placed >= {{today - 7}}
